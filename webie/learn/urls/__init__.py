"""Learning an unknown site: which pages to sample, and the templates that they lead to."""

from webie.learn.urls.learned import LearnedSite
from webie.learn.urls.sampler import Sampler

__all__ = ["LearnedSite", "Sampler"]
