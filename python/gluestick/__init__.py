"""Read what a Singer tap synced, reshape it in pandas or Polars, and export it for a target."""

from gluestick import _core
from gluestick._mapping import *  # noqa: F403
from gluestick._singer_input import *  # noqa: F403
from gluestick._snapshots import *  # noqa: F403
from gluestick._transform import *  # noqa: F403
from gluestick._values import *  # noqa: F403
from gluestick.errors import *  # noqa: F403
from gluestick.etl_utils import *  # noqa: F403
from gluestick.reader import *  # noqa: F403
from gluestick.readers.pl_lazyframe_reader import *  # noqa: F403
from gluestick.readers.pl_reader import *  # noqa: F403
from gluestick.singer import *  # noqa: F403

__version__ = _core.VERSION
