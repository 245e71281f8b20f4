"""The backup that is made when the app closes, and the memory of one that failed."""

import zlib

from fieldsex.editing import preferences
from fieldsex.errors import FieldsexError
from fieldsex.storage import Season


class ClosingBackup:
    """A failure is kept among the laptop's preferences, because the window may close before anyone can read it."""

    def __init__(self, season: Season) -> None:
        self._season = season
        self._preference = f"missed backup {zlib.crc32(bytes(season.path.resolve())):08x}"
        self.earlier_failure = preferences.recall(self._preference)
        self._backed_up_log_end = None if self.earlier_failure else season.log.find_last_arrival()

    def make(self) -> str:
        """Back up the season if it has changed. Return why that failed, or a blank."""
        try:
            if (log_end := self._season.log.find_last_arrival()) != self._backed_up_log_end:
                self._season.back_up("closing")
                self._backed_up_log_end = log_end
                preferences.remember(self._preference, "")
        except FieldsexError as error:
            preferences.remember(self._preference, str(error))
            return str(error)
        return ""
