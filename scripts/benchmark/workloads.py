"""What is compared, in terms that wearcast and each peer translate into their own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    family: str
    trees: int = 1
    depth: int = 0
    leaf_rows: int = 1
    loss: str = "squared"


@dataclass(frozen=True)
class Work:
    title: str
    # train, tune, predict, read or history
    task: str
    table: str
    models: tuple[Model, ...]
    peers: tuple[str, ...]


BOOSTING = Model("gbt", trees=100, depth=6, leaf_rows=20)
FOREST = Model("forest", trees=50, depth=10, leaf_rows=3)
LINEAR = Model("linear")
AFT = Model("aft")
BINS = 255
STEP_SIZE = 0.1
TUNED_TREES = (25, 50, 100)
WINDOW = 30
SENSORS = ("x1", "x2", "x3", "x4")

TREE_PEERS = ("lightgbm", "xgboost")
WORKS = {
    "boosting": Work(
        "boosting, 2,000,000 x 9, 100 trees of depth 6", "train", "long", (BOOSTING,), TREE_PEERS
    ),
    "fleet": Work("the same on the simulated fleet", "train", "fleet", (BOOSTING,), TREE_PEERS),
    "forest": Work("forest, 50 trees of depth 10", "train", "long", (FOREST,), TREE_PEERS),
    "wide": Work("boosting, 200,000 x 200", "train", "wide", (BOOSTING,), TREE_PEERS),
    "deep": Work("boosting at depth 12", "train", "long", (Model("gbt", 100, 12, 20),), TREE_PEERS),
    "absolute": Work(
        "boosting with absolute loss", "train", "long", (Model("gbt", 100, 6, 20, "absolute"),), ("lightgbm",)
    ),
    "tune": Work(
        "tune, 500,000 rows, 3 depths x 3 sizes x 5 folds",
        "tune",
        "short",
        tuple(Model("gbt", max(TUNED_TREES), depth, 20) for depth in (4, 6, 8)),
        ("lightgbm",),
    ),
    "aft": Work("Weibull AFT, 2,000,000 x 9", "train", "lives", (AFT,), ("survreg", "spark")),
    "gamma": Work("gamma GLM, log link, 2,000,000 x 9", "train", "long", (Model("glm"),), ("sklearn",)),
    "predict": Work("predict, 2,000,000 rows, 100 trees", "predict", "long", (BOOSTING,), TREE_PEERS),
    "csv": Work("reading 2,000,000 x 10 as CSV", "read", "long", (LINEAR,), ("pyarrow",)),
    "history": Work(
        "40 history terms, 2,000,000 rows of 200 tools", "history", "runs", (LINEAR,), ("pandas",)
    ),
    "mixed": Work("the same with the tools interleaved", "history", "mixed", (LINEAR,), ("pandas",)),
    "five": Work(
        "the five models, once each",
        "train",
        "long",
        (LINEAR, Model("tree", 1, 8), FOREST, BOOSTING, AFT),
        ("spark",),
    ),
}
