"""Trains surname models: a labelled CSV file in, a run folder out."""
