"""Saved results as a workbook or CSV."""
