"""The patella paper's eight classifiers and its stack, each tuned on its training people alone."""

from collections.abc import Sequence
from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fieldsex.methods.readings import Bools, Floats

FOREST, EXTRA_TREES, XGBOOST = "Random forest", "Extra trees", "Histogram boosting (for XGBoost)"
_LEAVES = {"min_samples_leaf": [3, 10, 30]}  # never fewer than three people, since the stack's trees ship
CLASSIFIERS: dict[str, tuple[Any, dict[str, list[Any]]]] = {
    FOREST: (RandomForestClassifier(50, random_state=0), _LEAVES),
    EXTRA_TREES: (ExtraTreesClassifier(50, random_state=0), _LEAVES),
    "Gradient boosting": (GradientBoostingClassifier(n_estimators=50, random_state=0), {"max_depth": [1, 3]}),
    XGBOOST: (
        HistGradientBoostingClassifier(max_iter=50, min_samples_leaf=5, random_state=0),
        {"max_depth": [1, 3]},
    ),
    "AdaBoost": (AdaBoostClassifier(n_estimators=30, random_state=0), {"learning_rate": [0.3, 1]}),
    "Nearest neighbours": (
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": [5, 9, 15]},
    ),
    "Linear discriminant": (LinearDiscriminantAnalysis(), {}),
    "Logistic regression": (
        make_pipeline(StandardScaler(), LogisticRegression()),
        {"logisticregression__C": [0.1, 1, 10]},
    ),
}


def fit_tuned(name: str, values: Floats, male: Bools, **weights: Floats) -> Any:
    """Fit one of CLASSIFIERS with the settings that do best in three inner folds."""
    return _make_grid_search(*CLASSIFIERS[name]).fit(values, male, **weights).best_estimator_


def fit_stacked(forests: Sequence[Any], values: Floats, male: Bools, **weights: Floats) -> StackingClassifier:
    """Fit gradient boosting over the five-fold predictions of the tuned random forest and extra trees."""
    boosting = GradientBoostingClassifier(min_samples_leaf=10, random_state=0)
    search = _make_grid_search(boosting, {"max_depth": [1, 2], "n_estimators": [30, 60]})
    stack = StackingClassifier(list(zip(("forest", "extra"), forests, strict=True)), search, cv=5)
    stack.fit(values, male, **weights)
    stack.final_estimator_ = stack.final_estimator_.best_estimator_
    return stack


def _make_grid_search(classifier: Any, settings: dict[str, list[Any]]) -> GridSearchCV:
    return GridSearchCV(classifier, settings, scoring="neg_brier_score", cv=3)
