"""The default network: a small transformer whose attention is steered by the geometry of each pair of objects."""

import torch
from torch import Tensor, nn

from roomgraph.models.features import Column
from roomgraph.research.training.layers import Logits, mean_over_objects, without_padding
from roomgraph.research.training.recipe import Recipe
from roomgraph.vocabulary.word_vectors import LABEL_WIDTH, WORD_WIDTH

HEADS, PAIR_FEATURES, PAIR_WIDTH, TALLY_WIDTH = 4, 15, 32, 128


def pair_features(geometry: Tensor, likeness: Tensor) -> Tensor:
    """(..., PAIR_FEATURES, n, n). None of them changes with a shift, a mirroring or a quarter turn."""
    columns = geometry.transpose(-1, -2)[..., None]  # (..., columns, n, 1)
    center, half, _, sized, _ = columns.split([3, 3, 2, 1, 2], -3)
    offset = center - center.transpose(-1, -2)
    dx, dy, _ = (apart := offset.abs()).split(1, -3)
    gap_xy, gap_z = (gap := apart - half - half.transpose(-1, -2)).split([2, 1], -3)
    distance = (dx * dx + dy * dy).sqrt()
    across = gap_xy.relu().square().sum(-3, keepdim=True).sqrt()
    shared = torch.minimum(-0.5 * gap, torch.minimum(half, half.transpose(-1, -2))).relu()
    shared_x, shared_y, _ = (shared / (half + 0.01)).split(1, -3)
    covered = shared_x * shared_y  # the share of each footprint that lies over or under the other
    lengths = torch.cat([distance, across, torch.minimum(dx, dy), apart[..., 2:, :, :]], -3)
    bulk = (half.sum(-3, keepdim=True) + 0.1).log()
    signed = torch.cat([offset[..., 2:, :, :], 3 * gap_z, bulk - bulk.transpose(-1, -2), distance, 4 * across], -3)
    both_sized = sized * sized.transpose(-1, -2)
    rest = [covered, covered.transpose(-1, -2), both_sized, 1 - both_sized, likeness[..., None, :, :], covered * gap_z]
    return torch.cat([(lengths + 0.1).log(), signed.tanh(), *rest], -3)


def across_channels(linear: nn.Linear, values: Tensor) -> Tensor:
    """The layer on (..., channels, n * n). For a batch, `weight @ values` would copy them all into another order."""
    return linear.weight @ values if values.ndim == 2 else linear.weight.expand(len(values), -1, -1).bmm(values)


class Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.drop = nn.Dropout(dropout)
        self.head_width = width // HEADS

    def forward(self, tokens: Tensor, bias: Tensor) -> Tensor:
        qkv = self.qkv(self.norm(tokens)).unflatten(-1, (3 * HEADS, self.head_width))
        query, key, value = qkv.transpose(-2, -3).split(HEADS, -3)
        attention = (query @ key.transpose(-1, -2) * self.head_width**-0.5 + bias).softmax(-1)
        tokens = tokens + self.drop(self.out((attention @ value).transpose(-2, -3).flatten(-2)))
        return tokens + self.drop(self.mlp(tokens))


class DefaultNetwork(nn.Module):
    def __init__(self, recipe: Recipe, room_types: int, affordances: int) -> None:
        super().__init__()
        width = recipe.width
        self.label_noise = recipe.label_noise
        self.label = nn.Linear(LABEL_WIDTH, width + TALLY_WIDTH)
        nn.init.normal_(self.label.weight, std=0.3)  # label vectors have length 1, not entries of size 1
        self.shape = nn.Sequential(nn.Linear(18, 64), nn.ReLU(), nn.Linear(64, width))
        self.pair = nn.Linear(PAIR_FEATURES, PAIR_WIDTH, bias=False)
        self.bias = nn.Linear(PAIR_WIDTH, recipe.layers * HEADS, bias=False)
        self.layers = nn.ModuleList(Layer(width, recipe.dropout) for _ in range(recipe.layers))
        self.norm = nn.LayerNorm(width)
        self.drop = nn.Dropout(recipe.dropout)
        self.affordance = nn.Linear(width, affordances)
        self.member = nn.Linear(width, 3 * PAIR_WIDTH)
        self.together = nn.Linear(PAIR_WIDTH, 1, bias=False)
        self.agreement = nn.Parameter(torch.tensor(2.0))
        self.summary = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Dropout(recipe.dropout))
        self.room = nn.Linear(width, room_types)
        self.tally = nn.Linear(3 * TALLY_WIDTH + 4, room_types)
        self.checks = nn.Linear(width, 2)

    def forward(self, labels: Tensor, geometry: Tensor, mask: Tensor | None = None) -> Logits:
        meanings = labels[..., :WORD_WIDTH]
        likeness = meanings @ meanings.transpose(-1, -2)
        pairs = pair_features(geometry, likeness)
        pairs = across_channels(self.pair, pairs.flatten(-2)).relu_()  # (..., PAIR_WIDTH, n * n)
        biases = without_padding(across_channels(self.bias, pairs).unflatten(-1, likeness.shape[-2:]), mask)

        if self.training:
            labels = labels + torch.randn_like(labels) * (self.label_noise * WORD_WIDTH**-0.5)
        tokens, kinds = self.label(labels).split([self.norm.normalized_shape[0], TALLY_WIDTH], -1)
        shape, extent, weights = self.describe(geometry, likeness, mask)
        tokens = self.drop(tokens + self.shape(shape))
        for layer, bias in zip(self.layers, biases.split(HEADS, -3), strict=True):
            tokens = layer(tokens, bias)
        tokens = self.norm(tokens)

        affordance = self.affordance(tokens)
        visible = tokens if mask is None else tokens.masked_fill(~mask[..., None], -torch.inf)
        summary = self.summary(torch.cat([mean_over_objects(tokens, mask), visible.amax(-2, keepdim=True)], -1))
        # A second opinion on the room, as from a linear model of how much there is of each label.
        tally = (weights.transpose(-1, -2) @ self.drop(kinds.relu())).flatten(-2)[..., None, :]
        room = torch.cat([self.room(summary), self.tally(torch.cat([tally * 0.3, extent], -1))], -2)
        same_region = self.same_region(tokens, affordance, pairs.unflatten(-1, likeness.shape[-2:]))
        return Logits(room, affordance, same_region, self.checks(summary).squeeze(-2))

    @staticmethod
    def describe(geometry: Tensor, likeness: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """Each object's shape and place (..., n, 18), the room's extent (..., 1, 4), and tally weights (..., n, 3)."""
        xy, z, _, half_z, sides, flags, _ = geometry.split([2, 1, 2, 1, 2, 2, len(Column) - 10], -1)
        ones = torch.ones_like(z) if mask is None else mask[..., None].to(z.dtype)
        face = sides[..., :1] * sides[..., 1:] + 2 * half_z * sides.sum(-1, keepdim=True)
        totals = (likeness > 0.995).to(z.dtype) @ (torch.cat([ones, face, 2 * half_z], -1) * ones)  # by label
        weights = totals.log1p() / totals[..., :1].clamp(min=1) * ones
        spread_x, spread_y, spread_z = mean_over_objects(torch.cat([xy, z - 1], -1).square(), mask).split(1, -1)
        spreads = [torch.maximum(spread_x, spread_y), torch.minimum(spread_x, spread_y), spread_z]
        extent = (torch.cat([*spreads, ones.sum(-2, keepdim=True) / 20], -1) + 0.05).log() / 2
        radius = xy.square().sum(-1, keepdim=True)
        lengths = torch.cat([sides, half_z, face, radius, radius / (spread_x + spread_y + 0.1), totals[..., :1]], -1)
        heights = torch.cat([z, z - half_z, z + half_z], -1)
        near_floor = (3 * heights[..., :2]).tanh()
        parts = [(lengths + 0.05).log() / 2, heights.clamp(-2, 5) - 1, near_floor, flags, extent * torch.ones_like(z)]
        return torch.cat(parts, -1), extent, weights

    def same_region(self, tokens: Tensor, affordance: Tensor, pairs: Tensor) -> Tensor:
        first, second, key = self.member(tokens).transpose(-1, -2).split(PAIR_WIDTH, -2)
        hidden = (pairs + first[..., None]).add_(second[..., None, :]).relu_().flatten(-2)
        chances = affordance.softmax(-1)
        alike = key.transpose(-1, -2) @ key * 0.05 + chances @ chances.transpose(-1, -2) * self.agreement
        half = across_channels(self.together, hidden).reshape(alike.shape)
        return half + half.transpose(-1, -2) + alike
