"""How a model is trained."""

from typing import Any

from msgspec import Struct, structs

from roomgraph.core.errors import RoomgraphError, unknown_choice

PAPER_NETWORKS = ("tbhsu", "tbhsu-no-position", "tbhsu-text", "mlp", "cnn", "resnet")
BASELINES = ("forest-tfidf", "forest-neighbor-vote", "histogram")
MODELS = ("default", *PAPER_NETWORKS, *BASELINES)


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    network: str = "default"
    seed: int = 0
    epochs: int = 60
    least_steps: int = 300
    """A few rooms get more epochs, to make up this many steps."""
    batch: int = 48
    sorted_batches: int = 4
    """Batches are made this many at a time, and sorted by length to save padding."""
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    dropout: float = 0.1
    width: int = 128
    layers: int = 3
    averaging: bool = True
    """Keep a moving average of the weights."""
    label_noise: float = 0.3
    other_scanners: bool = True
    """Also show rooms with loose boxes, with no sizes and with no structure."""
    general: bool = False
    """Train a model like the bundled one: the standard classes, other words for labels, and the checks of a scene."""
    generated: int = 0
    """How many generated rooms to add."""
    given_weight: int = 1
    """How many times as often a given room is shown as a generated one."""
    teachers: int = 0
    """How many larger networks to train first, and distil."""
    text_encoder: str = "openai/clip-vit-base-patch32"

    def __post_init__(self) -> None:
        if self.network not in MODELS:
            raise unknown_choice("network", self.network, MODELS)
        if min(self.epochs, self.batch, self.layers) < 1 or self.seed < 0 or not self.learning_rate > 0:
            raise RoomgraphError("epochs, batch, layers and the learning rate must be positive, and the seed 0 or more")

    def replace(self, **changes: Any) -> "Recipe":
        """The recipe with the changes that aren't None."""
        return Recipe(**structs.asdict(self) | {name: value for name, value in changes.items() if value is not None})


def recipe_for(network: str) -> Recipe:
    if network in PAPER_NETWORKS:
        paper = {"batch": 4, "learning_rate": 1e-3, "weight_decay": 5e-4, "dropout": 0.3, "width": 384, "layers": 4}
        return Recipe(network, epochs=40, averaging=False, label_noise=0).replace(**paper)
    return Recipe(network)


BUNDLED_RECIPE = Recipe(
    epochs=1,
    least_steps=16_000,
    batch=32,
    sorted_batches=16,
    learning_rate=3e-3,
    dropout=0,
    label_noise=0.35,
    width=96,
    layers=2,
    general=True,
    generated=24_000,
    given_weight=10,
)
BUNDLED_FROM_A_BASE = BUNDLED_RECIPE.replace(
    least_steps=5200, learning_rate=1.5e-3, dropout=0.05, generated=8000, given_weight=4
)
FINDER_RECIPE = Recipe(least_steps=12_000, batch=2, learning_rate=3e-3, generated=15_000)
SEARCH_RECIPE = Recipe(least_steps=1200, batch=32, learning_rate=3e-3, weight_decay=0.2, generated=3000)
FINE_TUNING = Recipe(epochs=1, least_steps=240, batch=32, learning_rate=5e-4, weight_decay=0, label_noise=0.1)
QUICK_RECIPE = Recipe(epochs=30, batch=32, learning_rate=4e-3, width=96, layers=2, least_steps=1, other_scanners=False)
