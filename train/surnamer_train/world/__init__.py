"""Prepares the tables that the shipped models are trained on. Needs the `world` extra."""
