"""Android emulators and phones, driven through adb. Importing this needs no extra."""

from gui_gym.controllers.android.device import Android
from gui_gym.controllers.android.start import SIZE, AndroidStart

__all__ = ["SIZE", "Android", "AndroidStart"]
