"""What an invariant sees: lazy, read-only views. The other modules here each work out one topic from a package."""

from audit.views.change import ChangeView as ChangeView
from audit.views.declaration import Invariant as Invariant, invariant as invariant
from audit.views.package import PackageView as PackageView
from audit.views.repository import RepositoryView as RepositoryView
from audit.views.workspace import WorkspaceView as WorkspaceView
