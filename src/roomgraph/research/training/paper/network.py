"""TB-HSU as published, and the paper's three neural baselines, which share its embeddings and its heads."""

import torch
from torch import Tensor, nn

from roomgraph.models.features import Column
from roomgraph.research.training.layers import Logits, mean_over_objects, without_padding
from roomgraph.research.training.recipe import Recipe

HEADS = 6


class QuickGELU(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x * torch.sigmoid(1.702 * x)


def feed_forward(width: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(width, 4 * width), QuickGELU(), nn.Dropout(dropout), nn.Linear(4 * width, width))


class TransformerLayer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.qkv = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.drop = nn.Dropout(dropout)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), feed_forward(width, dropout))

    def forward(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = self.qkv(tokens).unflatten(-1, (3 * HEADS, -1)).transpose(-2, -3).split(HEADS, -3)
        scores = without_padding(query @ key.transpose(-1, -2) * key.shape[-1] ** -0.5, mask)
        tokens = tokens + self.out((self.drop(scores.softmax(-1)) @ value).transpose(-2, -3).flatten(-2))
        return tokens + self.mlp(tokens)


class Transformer(nn.Module):
    """A body: it takes tokens (..., n, width), and gives the room's (..., 1, width) and the objects' own."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.class_token = nn.Parameter(torch.randn(recipe.width) * recipe.width**-0.5)
        self.layers = nn.ModuleList(TransformerLayer(recipe.width, recipe.dropout) for _ in range(recipe.layers))
        self.norm = nn.LayerNorm(recipe.width)

    def forward(self, tokens: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        tokens = torch.cat([self.class_token.expand_as(tokens[..., :1, :]), tokens], -2)
        mask = None if mask is None else nn.functional.pad(mask, (1, 0), value=True)
        for layer in self.layers:
            tokens = layer(tokens, mask)
        tokens = self.norm(tokens)
        return tokens[..., :1, :], tokens[..., 1:, :]


class Dense(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.block = nn.Sequential(
            feed_forward(recipe.width, 0), nn.LayerNorm(recipe.width), nn.Dropout(recipe.dropout)
        )

    def forward(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        return self.block(tokens)


class Convolution(nn.Module):
    """Along the list of objects, with batch normalisation and ReLU. Padding stays zero and out of the statistics."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.convolve = nn.Conv1d(recipe.width, recipe.width, 3, padding=1)
        self.norm = nn.BatchNorm1d(recipe.width)

    def forward(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        tokens = tokens if mask is None else tokens * mask[..., None]
        tokens = self.convolve(tokens.transpose(-1, -2)).transpose(-1, -2)
        if mask is None:
            return self.norm(tokens).relu()
        return torch.zeros_like(tokens).index_put([mask], self.norm(tokens[mask]).relu())


class Residual(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.first, self.second = Convolution(recipe), Convolution(recipe)

    def forward(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        return tokens + self.second(self.first(tokens, mask), mask)


class Stack(nn.Module):
    """A baseline's body. The room is the mean of its objects."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        blocks: dict[str, list[type[nn.Module]]] = {
            "mlp": [Dense] * recipe.layers,
            "cnn": [Convolution] * 6,
            "resnet": [*[Convolution] * 3, *[Residual] * 5],
        }
        self.blocks = nn.ModuleList(block(recipe) for block in blocks[recipe.network])

    def forward(self, tokens: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        for block in self.blocks:
            tokens = block(tokens, mask)
        return mean_over_objects(tokens, mask), tokens


class PaperNetwork(nn.Module):
    """Labels come as numbers (..., n, 1), with 0 for unknown. `text` has a frozen vector for each number."""

    def __init__(
        self, recipe: Recipe, room_types: int, affordances: int, labels: int, text: Tensor | None = None
    ) -> None:
        super().__init__()
        self.label: nn.Module = nn.Embedding(labels + 1, recipe.width, padding_idx=0)
        if text is not None:
            self.label = nn.Sequential(
                nn.Embedding.from_pretrained(text), nn.Linear(text.shape[1], recipe.width, False)
            )
        self.position = None if recipe.network == "tbhsu-no-position" else nn.Linear(1, recipe.width)
        self.body = Transformer(recipe) if recipe.network.startswith("tbhsu") else Stack(recipe)
        self.room = nn.Linear(recipe.width, room_types)
        self.affordance = nn.Linear(recipe.width, affordances)

    def forward(self, labels: Tensor, geometry: Tensor, mask: Tensor | None = None) -> Logits:
        tokens = self.label(labels[..., 0].long())
        if self.position is not None:
            tokens = tokens + self.position(geometry[..., int(Column.DISTANCE), None])
        room, objects = self.body(tokens, mask)
        return Logits(self.room(room), self.affordance(objects))
