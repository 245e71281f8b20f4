"""Screens and dialogs. They reach the app only through `base_screen.AppServices`."""
