"""The network that finds rooms: messages between neighbouring objects, which know of direction but of no frame."""

import torch
from torch import Tensor, nn

from roomgraph.vocabulary.word_vectors import LABEL_WIDTH, WORD_WIDTH

WIDTH, LINK_WIDTH, ARROWS, BLOCKERS, ROUNDS = 64, 32, 4, 4, 5


def _length(xy: Tensor) -> Tensor:
    return (xy.square().sum(-1, keepdim=True) + 1e-4).sqrt()


class Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.speak = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * LINK_WIDTH + BLOCKERS))
        self.hear = nn.Linear(LINK_WIDTH + 2 * ARROWS + BLOCKERS + 3, LINK_WIDTH)
        self.answer = nn.Linear(LINK_WIDTH, LINK_WIDTH + ARROWS + 1)
        self.update = nn.Sequential(nn.Linear(2 * LINK_WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))

    def forward(self, state: tuple[Tensor, ...], near: Tensor, way: Tensor, between: Tensor) -> tuple[Tensor, ...]:
        """Each object has features, arrows (say, toward its room's inside), and a guess at its room's middle."""
        objects, links, arrows, middle = state
        own, told, blocks = self.speak(objects).split([LINK_WIDTH, LINK_WIDTH, BLOCKERS], -1)
        apart = middle[near] - middle[:, None]
        distance = _length(apart[..., :2])
        clues = [
            links,
            way @ arrows.transpose(1, 2),
            (arrows[near] * way[:, :, None]).sum(-1),
            (between @ blocks.sigmoid()[near]).log1p(),  # doors and pictures that stand in the way
            distance.clamp(max=6) / 2,
            (distance + 0.1).log(),
            apart[..., 2:].abs().clamp(max=3),
        ]
        message = (self.hear(torch.cat(clues, -1)) + own[:, None] + told[near]).relu()
        change, pulls, trust = self.answer(message).split([LINK_WIDTH, ARROWS, 1], -1)
        trust = trust.softmax(1).transpose(1, 2)
        objects = objects + self.update(torch.cat([(trust @ message)[:, 0], message.mean(1)], -1))
        arrows = arrows + pulls.transpose(1, 2) @ way / 8
        return objects, links + change, arrows, middle + (trust @ apart)[:, 0]


class NeighbourNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.label = nn.Sequential(nn.Linear(LABEL_WIDTH, WIDTH), nn.Dropout(0.2))
        nn.init.normal_(self.label.get_parameter("0.weight"), std=0.2)
        self.shape = nn.Linear(3, WIDTH)
        self.link = nn.Sequential(nn.Linear(11, LINK_WIDTH), nn.ReLU(), nn.Linear(LINK_WIDTH, LINK_WIDTH))
        self.rounds = nn.ModuleList(Round() for _ in range(ROUNDS))
        self.same_room = nn.Sequential(nn.ReLU(), nn.Linear(LINK_WIDTH, 1))

    def forward(self, labels: Tensor, boxes: Tensor, near: Tensor) -> Tensor:
        """(n, neighbours): the chance that each object shares a room with each of its neighbours."""
        return self.logits(labels, boxes, near)[0].sigmoid()

    def logits(self, labels: Tensor, boxes: Tensor, near: Tensor) -> tuple[Tensor, Tensor]:
        """Also gives each object's guess at its room's middle, which training checks too."""
        if self.training:
            labels = labels + torch.randn_like(labels) * (0.6 * WORD_WIDTH**-0.5)
        center, half = boxes.split(3, -1)
        xy, z = (offset := center[near] - center[:, None]).split([2, 1], -1)
        distance = _length(xy)
        way = xy / distance
        gap = offset.abs() - half[near] - half[:, None]
        lengths = torch.cat(
            [distance, xy.abs().amin(-1, True), xy.abs().amax(-1, True), _length(gap[..., :2].relu())], -1
        )
        heights = torch.cat([z / 2, z.abs() - 2, gap[..., 2:]], -1).tanh()
        links = self.link(torch.cat([(lengths + 0.1).log(), lengths.clamp(max=8) / 3, heights], -1))

        # (n, target, other): how squarely each other neighbour stands on the path to each target.
        along = way @ xy.transpose(1, 2)
        aside = (distance.square().transpose(1, 2) - along.square()).relu()
        between = (-3 * aside - z.square().transpose(1, 2) / 4).exp() * (along > 0.1) * (along < distance - 0.1)

        sides = torch.cat([half[:, :2].amax(-1, True), half[:, :2].amin(-1, True), half[:, 2:]], -1)
        objects = self.label(labels) + self.shape((sides + 0.05).log() / 2)
        state = objects, links, torch.zeros_like(center[:, None, :2]).repeat(1, ARROWS, 1), center
        for step in self.rounds:
            state = step(state, near, way, between)
        return self.same_room(state[1])[..., 0], state[3]
