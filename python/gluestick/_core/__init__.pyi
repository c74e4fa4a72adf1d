"""The signatures of the C extension, a file for each of its parts."""

from .changes import *  # noqa: F403
from .command import *  # noqa: F403
from .diff import *  # noqa: F403
from .helper import *  # noqa: F403
from .job import *  # noqa: F403
from .mapping import *  # noqa: F403
from .partition import *  # noqa: F403
from .schema import *  # noqa: F403
from .singer import *  # noqa: F403
from .snapshot import *  # noqa: F403
from .tables import *  # noqa: F403
from .transform import *  # noqa: F403
