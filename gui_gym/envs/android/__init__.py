"""Tasks for Android emulators and phones."""
