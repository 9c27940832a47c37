"""What the ego does next: scene model, RBF network, state chart, safety rules and controllers."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from passlane.decision.rbf.classifier import RBFClassifier

__all__ = ["RBFClassifier"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes seconds to import, and driving does not need it.
    if name == "RBFClassifier":
        from passlane.decision.rbf.classifier import RBFClassifier

        return RBFClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
