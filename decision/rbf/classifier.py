"""The network as a scikit-learn classifier."""

from copy import copy
from functools import cache
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from passlane.decision.rbf.adaptation import adapt_network
from passlane.decision.rbf.fitting import fit_network
from passlane.decision.rbf.grouping import choose_row_weight
from passlane.decision.rbf.network import MAX_SIZE, MAX_VALUE, Floats, Network

_thread_pools = cache(ThreadpoolController)


class RBFClassifier(ClassifierMixin, BaseEstimator):
    """A Gaussian hidden layer and a linear term under a logistic output. Features need no scaling.

    It chooses its centres, a width for each feature and its regularisation from the data.

    Parameters
    ----------
    max_centres : int
        The most hidden units to use. Few rows get fewer.
    random_state : int, RandomState or None
        Seeds the centres and the sampling of large data. The default makes fits repeatable.

    Attributes
    ----------
    classes_ : ndarray
    networks_ : tuple of Network
        For two classes, one network, which predicts the second. For more, one for each against the rest.
    """

    classes_: NDArray[np.generic]
    networks_: tuple[Network, ...]

    def __init__(self, max_centres: int = 128, random_state: int | np.random.RandomState | None = 0) -> None:
        self.max_centres = max_centres
        self.random_state = random_state

    @classmethod
    def from_network(cls, network: Network, classes: ArrayLike = (0, 1)) -> Self:
        """A fitted classifier. The network gives the probability of the second class."""
        classifier = cls()
        classifier.classes_ = np.asarray(classes)
        if classifier.classes_.shape != (2,) or classifier.classes_[0] == classifier.classes_[1]:
            raise ValueError(f"a network tells two classes apart, not {classes!r}")
        classifier.networks_ = (network,)
        classifier.n_features_in_ = network.feature_count
        return classifier

    @property
    def network_(self) -> Network:
        """Everything that a binary classifier has learnt."""
        check_is_fitted(self)
        if len(self.networks_) > 1:
            raise AttributeError(f"with {len(self.classes_)} classes there is no one network; see networks_")
        return self.networks_[0]

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from rows `X` and labels `y`.

        Name each row's episode or driver in `groups` if rows are not independent: regularisation is
        then validated on held-out groups.
        """
        if not isinstance(self.max_centres, Integral) or not 1 <= self.max_centres <= MAX_SIZE["centres"]:
            raise ValueError(f"max_centres must be from 1 to {MAX_SIZE['centres']}, not {self.max_centres!r}")
        rows, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        if rows.shape[1] > MAX_SIZE["features"]:
            raise ValueError(f"X has {rows.shape[1]} features; at most {MAX_SIZE['features']} are allowed")
        if np.abs(rows).max() > MAX_VALUE / 4:
            raise ValueError(f"X holds a value too large to scale; the limit is {MAX_VALUE / 4:g}")
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) < 2:
            raise ValueError(
                f"y holds only one class ({classes[0]}), and fitting needs two; adapt a fitted model instead"
            )
        group_numbers = None if groups is None else _numbered(groups, len(rows))
        seed = check_random_state(self.random_state).randint(2**31 - 1)

        def fit_one(chosen: Floats) -> Network:
            if group_numbers is None:
                return fit_network(rows, chosen, self.max_centres, seed)
            row_weight = choose_row_weight(rows, chosen, group_numbers, self.max_centres, seed)
            return fit_network(rows, chosen, self.max_centres, seed, row_weight)

        # The matrices are small: threads would slow the fit, and make it depend on the number of cores.
        with _thread_pools().limit(limits=1):
            self.networks_ = tuple(fit_one(chosen) for chosen in _indicators(labels, classes))
        self.classes_ = classes
        return self

    def adapt(self, X: ArrayLike, y: ArrayLike) -> Self:
        """A new classifier, personalised from a few of one driver's decisions. One class is enough."""
        check_is_fitted(self)
        rows, labels = validate_data(self, X, y, dtype=np.float64, reset=False)
        known = self.classes_.tolist()
        if unknown := [label for label in np.unique(labels).tolist() if label not in known]:
            raise ValueError(f"y holds {unknown[0]!r}, which is not among the model's classes {known}")
        adapted = copy(self)
        with _thread_pools().limit(limits=1):
            adapted.networks_ = tuple(
                adapt_network(network, rows, chosen)
                for network, chosen in zip(self.networks_, _indicators(labels, self.classes_), strict=True)
            )
        return adapted

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log-odds of the second class; with more than two, of each class against the rest."""
        rows = self._rows(X)
        log_odds = np.empty((len(rows), len(self.networks_)))
        for batch in gen_batches(len(rows), 4096):
            log_odds[batch] = np.column_stack([network.log_odds(rows[batch]) for network in self.networks_])
        return log_odds[:, 0] if len(self.networks_) == 1 else log_odds

    def predict_proba(self, X: ArrayLike) -> Floats:
        log_odds = self.decision_function(X)
        if log_odds.ndim == 1:
            return expit(np.column_stack([-log_odds, log_odds]))
        return softmax(log_expit(log_odds), axis=1)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        log_odds = self.decision_function(X)
        return self.classes_[(log_odds > 0).astype(int) if log_odds.ndim == 1 else log_odds.argmax(axis=1)]

    def familiarity(self, X: ArrayLike) -> Floats:
        """At least 1 for rows like the training data, and below 1 far from it."""
        rows = self._rows(X)
        return self.networks_[0].familiarity(rows)

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


def _indicators(labels: NDArray[np.generic], classes: NDArray[np.generic]) -> list[Floats]:
    """What each network predicts, as 0 or 1."""
    return [(labels == label).astype(np.float64) for label in (classes[1:] if len(classes) == 2 else classes)]


def _numbered(groups: ArrayLike, row_count: int) -> NDArray[np.intp]:
    names = np.asarray(groups)
    if names.shape != (row_count,):
        raise ValueError(
            f"groups must name one group for each of {row_count} rows, but has shape {names.shape}"
        )
    return np.unique(names.astype(str) if names.dtype == object else names, return_inverse=True)[1]
