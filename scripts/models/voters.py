"""The long-bone ensemble's 64 voters and its network, as scikit-learn models over standardised measurements."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.neural_network import MLPClassifier

from fieldsex.methods.readings import Bools, Floats

NEAREST_BONES, NEAREST_CLUSTERS, SMALLEST_CLUSTER = 20, 3, 3
_PASSES = 15  # the network then fits its training bones as closely as the paper's does; with more it memorises them


class _ShrunkCovariance(BaseEstimator):
    """A covariance estimator that shrinks 0.3 of the way toward the diagonal."""

    def fit(self, values: Floats) -> Self:
        covariance = np.atleast_2d(np.cov(values.T, bias=True))
        self.covariance_ = 0.7 * covariance + 0.3 * np.diag(np.diag(covariance))
        return self


@dataclass(frozen=True)
class Voters:
    """The 64 fitted voters of one bone."""

    z: Floats  # the training bones
    male: Bools
    discriminants: list[LinearDiscriminantAnalysis]  # one for each measurement
    joint_discriminant: LinearDiscriminantAnalysis
    centres: Floats  # of clusters of bones, which stand in for the bones so that no person's row ships
    members: Floats  # (clusters, 2): the men's bones in each, and all its bones

    def votes(self, z: Floats) -> Floats:
        """(bones, 64) P(male), in the order that `longbone_ensemble` names."""
        neighbours = [KNeighborsClassifier(NEAREST_BONES).fit(column[:, None], self.male) for column in self.z.T]
        alone = [
            voter.predict_proba(z[:, [column]])[:, 1]
            for kind in (self.discriminants, neighbours)
            for column, voter in enumerate(kind)
        ]
        nearest = NearestNeighbors(n_neighbors=NEAREST_CLUSTERS).fit(self.centres).kneighbors(z, return_distance=False)
        men, bones = self.members[nearest].sum(axis=1).T
        return np.column_stack([*alone, self.joint_discriminant.predict_proba(z)[:, 1], men / bones])


@dataclass(frozen=True)
class Ensemble:
    """The voters, and the network that reads their votes."""

    voters: Voters
    network: MLPClassifier

    def probabilities(self, z: Floats) -> Floats:
        votes = self.voters.votes(z)
        return np.column_stack([votes, self.network.predict_proba(votes)[:, 1]])


def fit_ensemble(z: Floats, male: Bools) -> Ensemble:
    """Fit the voters and then the network to standardised measurements (bones, 31)."""
    alone = [_fit_discriminant(column[:, None], male) for column in z.T]
    voters = Voters(z, male, alone, _fit_discriminant(z, male), *_fit_clusters(z, male))
    network = MLPClassifier((80, 40, 20), "logistic", learning_rate_init=0.005, max_iter=_PASSES, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Ensemble(voters, network.fit(voters.votes(z), male))


def _fit_discriminant(z: Floats, male: Bools) -> LinearDiscriminantAnalysis:
    """The covariance is pooled by the sexes' numbers, and the priors are then made equal."""
    fitted = LinearDiscriminantAnalysis("lsqr", covariance_estimator=_ShrunkCovariance()).fit(z, male)
    fitted.intercept_ -= np.log(male.sum() / (~male).sum())
    return fitted


def _fit_clusters(z: Floats, male: Bools) -> tuple[Floats, Floats]:
    """K-means, with the bones of each cluster that is too small handed to the nearest other."""
    means = KMeans(len(z) // SMALLEST_CLUSTER, n_init=1, random_state=0).fit(z)
    centres, cluster = means.cluster_centers_, means.labels_
    while (sizes := np.bincount(cluster, minlength=len(centres))).min() < SMALLEST_CLUSTER:
        centres = np.delete(centres, sizes.argmin(), axis=0)
        cluster = pairwise_distances_argmin(z, centres)
    centres = np.array([z[cluster == number].mean(axis=0) for number in range(len(sizes))])
    return centres, np.column_stack([np.bincount(cluster, male), sizes])
