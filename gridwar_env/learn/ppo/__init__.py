"""Proximal policy optimisation, against a mix of agents or in a league."""
