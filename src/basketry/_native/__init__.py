"""Cython bindings to libbasketry. Nothing here knows about labels."""
