"""Spreadsheets to burials."""
