"""Singletons or samples in; out, answers from masses at fixed places."""
