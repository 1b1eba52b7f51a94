"""Delivering notifications."""
