"""Saving and loading results. Old versions of the format are known only here."""
