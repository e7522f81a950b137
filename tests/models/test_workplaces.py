"""Plain lists of things, as a robot's detector might give them. None is among the written rooms."""

import pytest
from support import thing

import roomgraph

PLACES = {
    "patient room": ("for care", "hospital bed, iv stand, patient monitor, bedside table, chair, curtain, door"),
    "treatment room": ("for care", "examination table, stool, ultrasound machine, sink, cabinet, desk, door"),
    "shop": ("for service", "checkout counter, cash register, shelf, shelf, display rack, shopping basket, door"),
    "warehouse": ("for parking", "forklift, pallet, pallet, pallet rack, pallet rack, cardboard box, pallet"),
    "laboratory": ("for experiments", "lab bench, microscope, centrifuge, fume hood, stool, sink, refrigerator"),
    "workshop": ("for making", "workbench, vise, lathe, drill press, band saw, toolbox, shelf"),
    "locker room": ("to store", "locker, locker, locker, locker, bench, bench, mirror, shower"),
    "equipment room": ("appliance", "server rack, server rack, server rack, ups, air conditioner, fire extinguisher"),
    "auditorium": (
        "for entertainment",
        "stage, podium, projector screen, speaker, " + ", ".join(["theater seat"] * 16),
    ),
    "gym": ("for exercise", "treadmill, exercise bike, weight bench, dumbbell, mirror, water cooler"),
}


@pytest.mark.parametrize("name", ["open", "research"])
@pytest.mark.parametrize("room_type", PLACES)
def test_both_sets_know_workplaces(name, room_type):
    affordance, labels = PLACES[room_type]
    objects = [thing(i, label, [i % 4 * 1.2, i // 4 * 1.8, 0.7]) for i, label in enumerate(labels.split(", "))]
    graph = roomgraph.build({"objects": objects}, single_room=True, model=name)
    assert graph.rooms[0].type == room_type
    assert graph.parent(graph.object(0)).affordance == affordance
    assert not graph.unknown_labels
