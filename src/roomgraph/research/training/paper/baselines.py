"""The paper's baselines that are not networks."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.geometry.boxes import Boxes, aligned_extent
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, RegionLabel
from roomgraph.research.evaluation.predictors import Predictor
from roomgraph.research.training.recipe import Recipe
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.vocabulary import Vocabulary

ALPHA = 0.8


def fit_baseline(rooms: Sequence[LabelledRoom], recipe: Recipe, vocabulary: Vocabulary) -> Predictor:
    """Each types a room with a random forest on its histogram of labels; "histogram" does nothing else."""
    typed = [room for room in rooms if room.truth.room_type]
    forest = make_pipeline(DictVectorizer(sparse=False), RandomForestClassifier(200, random_state=recipe.seed))
    if typed:
        forest.fit([_histogram(room.scene, vocabulary) for room in typed], [room.truth.room_type for room in typed])
    has_regions = recipe.network != "histogram" and any(room.truth.regions for room in rooms)
    scores = AffordanceScores(rooms, vote=recipe.network == "forest-neighbor-vote") if has_regions else None

    def predict(scene: SceneData) -> Answer:
        room_type = str(forest.predict([_histogram(scene, vocabulary)])[0]) if typed else None
        return Answer(
            room_type, scores.regions(select_objects(scene, vocabulary)[0].without_structure().items) if scores else ()
        )

    return predict


def _histogram(scene: SceneData, vocabulary: Vocabulary) -> Counter[str]:
    return Counter(normalize(o.label) for o in select_objects(scene, vocabulary)[0].items)


class AffordanceScores:
    """TF-IDF with a label as the document and the affordances that it has had as the terms."""

    def __init__(self, rooms: Sequence[LabelledRoom], vote: bool) -> None:
        documents: dict[str, Counter[str]] = defaultdict(Counter)
        for room in rooms:
            affordance_of = {member: region.affordance for region in room.truth.regions for member in region.objects}
            for o in room.scene.objects:
                if o.id in affordance_of:
                    documents[normalize(o.label)][affordance_of[o.id]] += 1
        terms = DictVectorizer()
        table = TfidfTransformer(norm="l1").fit_transform(terms.fit_transform(documents.values())).toarray()
        self.affordances = terms.feature_names_
        self.scores = dict(zip(documents, table, strict=True))
        self.unseen = table.mean(0) * 1e-3  # next to nothing, so that any neighbour outvotes it
        self.vote = vote

    def regions(self, objects: Sequence[SceneObject]) -> tuple[RegionLabel, ...]:
        scores = np.array([self.scores.get(normalize(o.label), self.unseen) for o in objects])
        if self.vote and objects:
            boxes = Boxes.of(objects)
            half = np.column_stack([aligned_extent(boxes.size, boxes.yaw), boxes.size[:, 2]]) / 2
            overlap = (np.abs(boxes.center[:, None] - boxes.center) <= half[:, None] + half).all(-1)
            np.fill_diagonal(overlap, False)
            scores = ALPHA * scores + (1 - ALPHA) * overlap @ scores / np.maximum(overlap.sum(1, keepdims=True), 1)
        members = defaultdict(list)
        for o, row in zip(objects, scores, strict=True):
            members[self.affordances[row.argmax()]].append(o.id)
        return tuple(RegionLabel(affordance, tuple(ids)) for affordance, ids in members.items())
