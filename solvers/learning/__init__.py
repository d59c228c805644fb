"""What learned pricers share: the Gymnasium environment, features, graph layers, weights and trainers."""

lazy from .environment import ENVIRONMENT_ID, PricingEnv, ScoreActions, quick_copy
lazy from .features import FEATURES, LinkFeatures, Matrix, supply
lazy from .layers import GraphLayer, GraphNetwork, LinkGraph, mlp
lazy from .shortlist import FixedSize, Shortlist
lazy from .teacher import Hindsight
lazy from .trained import TrainedPricer
lazy from .trainer import Trainer

__all__ = [
    "ENVIRONMENT_ID",
    "FEATURES",
    "FixedSize",
    "GraphLayer",
    "GraphNetwork",
    "Hindsight",
    "LinkFeatures",
    "LinkGraph",
    "Matrix",
    "PricingEnv",
    "ScoreActions",
    "Shortlist",
    "TrainedPricer",
    "Trainer",
    "mlp",
    "quick_copy",
    "supply",
]
