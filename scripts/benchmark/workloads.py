"""What is compared, in terms that wearcast and each peer translate into their own."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Model:
    family: str
    trees: int = 1
    depth: int = 0
    leaf_rows: int = 1
    loss: str = "squared"
    # The strength of the penalty on coefficients in the data's own units, and the lasso's share of it.
    penalty: float = 0
    lasso_share: float = 0
    # A network's.
    hidden_size: int = 0
    layers: int = 0


@dataclass(frozen=True)
class Work:
    title: str
    # train, tune, predict, explain, read, import or history
    task: str
    table: str
    models: tuple[Model, ...]
    peers: tuple[str, ...]
    # The held-out error, by its name in `wearcast evaluate --json`.
    metric: str = "rmse"
    # For history: if set, the terms are the medians and the age, with this window.
    median_window: int = 0

    @property
    def times_fit_alone(self) -> bool:
        """These fits can take less time than starting and reading, which the peer's clock leaves out."""
        return "sklearn" in self.peers or "pytorch" in self.peers


BOOSTING = Model("gbt", trees=100, depth=6, leaf_rows=20)
FOREST = Model("forest", trees=50, depth=10, leaf_rows=3)
LINEAR = Model("linear")
RIDGE = Model("linear", penalty=0.05)
LASSO = Model("linear", penalty=0.03, lasso_share=1)
AFT = Model("aft")
BINS = 255
STEP_SIZE = 0.1
TUNED_TREES = (25, 50, 100)
WINDOW = 30
EPOCHS = 20
BATCH_SIZE = 256
SENSORS = ("x1", "x2", "x3", "x4")

LIGHTGBM = ("lightgbm", "lightgbm-quantized")
TREE_PEERS = (*LIGHTGBM, "xgboost")


def trees(title: str, table: str, model: Model = BOOSTING, metric: str = "rmse") -> Work:
    return Work(title, "train", table, (model,), TREE_PEERS, metric)


def linear(title: str, table: str, model: Model) -> Work:
    return Work(title, "train", table, (model,), ("sklearn",))


def boosting_with(loss: str) -> Model:
    return replace(BOOSTING, loss=loss)


WORKS = {
    "boosting": trees("boosting, 2,000,000 x 9", "long"),
    "fleet": trees("boosting on the simulated fleet", "fleet"),
    "tall": trees("boosting, 1,000,000 x 28", "tall"),
    "wide": trees("boosting, 200,000 x 200", "wide"),
    "study": trees("boosting, 20,000 x 85", "study"),
    "small": trees("boosting, 1,000 x 200", "small"),
    "widest": trees("boosting, 5,000 x 2,000", "widest"),
    "weights": trees("boosting with weights, 1,000,000 x 28", "weighted"),
    "two-classes": trees(
        "boosting, two classes, 1,000,000 x 28", "two-classes", boosting_with("logistic"), "log_loss"
    ),
    "five-classes": trees(
        "boosting, five classes, 300,000 x 28", "five-classes", boosting_with("logistic"), "log_loss"
    ),
    "aft-loss": Work(
        "boosting with the AFT loss, 1,000,000 x 28",
        "train",
        "tall-lives",
        (boosting_with("aft"),),
        ("xgboost",),
        "mae",
    ),
    "absolute": Work(
        "boosting with the absolute loss, 2,000,000 x 9",
        "train",
        "long",
        (boosting_with("absolute"),),
        LIGHTGBM,
        "mae",
    ),
    "deep": trees("boosting at depth 12, 2,000,000 x 9", "long", replace(BOOSTING, depth=12)),
    "forest": trees("forest, 2,000,000 x 9", "long", FOREST),
    "forest-classes": trees("forest, two classes, 1,000,000 x 28", "two-classes", FOREST, "log_loss"),
    "tune": Work(
        "tune, 500,000 rows, 3 depths x 3 sizes x 5 folds",
        "tune",
        "short",
        tuple(Model("gbt", max(TUNED_TREES), depth, 20) for depth in (4, 6, 8)),
        LIGHTGBM,
    ),
    "aft": Work("Weibull AFT, 2,000,000 x 9", "train", "lives", (AFT,), ("survreg", "spark")),
    "lasso": linear("lasso, 5,000 x 2,000", "widest", LASSO),
    "ridge-widest": linear("ridge, 5,000 x 2,000", "widest", RIDGE),
    "ridge-wide": linear("ridge, 200,000 x 200", "wide", RIDGE),
    "squares-widest": linear("least squares, 5,000 x 2,000", "widest", LINEAR),
    "squares-wide": linear("least squares, 200,000 x 200", "wide", LINEAR),
    "logistic": Work(
        "logistic regression, 1,000,000 x 28",
        "train",
        "two-classes",
        (Model("logistic"),),
        ("sklearn", "sklearn-default"),
        "log_loss",
    ),
    "gamma": linear("gamma GLM, log link, 2,000,000 x 9", "long", Model("glm")),
    **{
        family: Work(
            f"{title}, {EPOCHS} epochs of 14,336 windows of {WINDOW} x 14",
            "train",
            "windows",
            (Model(family, hidden_size=hidden_size, layers=layers),),
            ("pytorch",),
        )
        for family, title, hidden_size, layers in (
            ("mlp", "MLP of two layers of 64", 64, 2),
            ("gru", "GRU of 32", 32, 1),
            ("lstm", "LSTM of 64", 64, 1),
            ("tcn", "TCN of three blocks of 32", 32, 3),
        )
    },
    "predict": Work(
        "predict, 2,000,000 rows, 100 trees", "predict", "long", (BOOSTING,), ("lightgbm", "xgboost")
    ),
    "explain": Work(
        "explain, 20,000 x 85, 100 trees", "explain", "study", (BOOSTING,), ("lightgbm", "xgboost")
    ),
    "extra-trees": Work(
        "extra trees, 200,000 x 200",
        "train",
        "wide",
        (replace(FOREST, family="extra-trees", trees=10),),
        ("extra_trees",),
    ),
    "kernel-ridge": Work(
        "kernel ridge, 500 landmarks, 1,000,000 x 28", "train", "tall", (Model("kernel"),), ("nystroem",)
    ),
    "csv": Work("reading 2,000,000 x 10 as CSV", "read", "long", (LINEAR,), ("pyarrow", "polars")),
    "import": Work("import of that CSV, to HDF5 or Arrow", "import", "long", (), ("polars",)),
    "extract": Work("extract, 40 CSV files of about 200,000 x 7", "extract", "any-cuts", (), ("scipy",)),
    "extract-round": Work("the same with exactly 200,000 rows", "extract", "round-cuts", (), ("scipy",)),
    "history": Work(
        "40 history terms, 2,000,000 rows of 200 tools", "history", "runs", (LINEAR,), ("pandas",)
    ),
    **{
        f"medians{window}": Work(
            f"9 terms of medians over {window:,} rows, 2,000,000 rows of 200 tools",
            "history",
            "runs",
            (LINEAR,),
            ("pandas",),
            median_window=window,
        )
        for window in (30, 3000)
    },
    "mixed": Work("the same with the tools interleaved", "history", "mixed", (LINEAR,), ("pandas",)),
    "five": Work(
        "the five models, once each",
        "train",
        "long",
        (LINEAR, Model("tree", 1, 8), FOREST, BOOSTING, AFT),
        ("spark",),
    ),
}
