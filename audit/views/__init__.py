"""What an invariant sees: lazy, read-only views. The other modules here each work out one topic from a package."""

from audit.views.change import ChangeView
from audit.views.declaration import Invariant, invariant
from audit.views.package import PackageView
from audit.views.repository import RepositoryView
from audit.views.workspace import WorkspaceView

__all__ = ["ChangeView", "Invariant", "PackageView", "RepositoryView", "WorkspaceView", "invariant"]
