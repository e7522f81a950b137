"""Any Hugging Face text model as a function from labels to unit vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from roomgraph.core.errors import RoomgraphError


class TextEncoder:
    def __init__(self, name: str) -> None:
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            self.model = AutoModel.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            raise RoomgraphError(f"can't load the text encoder {name!r}: {str(error).splitlines()[0]}") from None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return torch.cat([self._encode(texts[i : i + 256]) for i in range(0, len(texts), 256)]).numpy()

    @torch.no_grad()
    def _encode(self, texts: Sequence[str]) -> torch.Tensor:
        tokens = self.tokenizer(list(texts), padding=True, truncation=True, max_length=32, return_tensors="pt")
        if hasattr(self.model, "get_text_features"):  # CLIP and its kin
            vectors = self.model.get_text_features(tokens["input_ids"], tokens["attention_mask"]).pooler_output
        else:
            vectors = (self.model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(vectors.float(), dim=1)
