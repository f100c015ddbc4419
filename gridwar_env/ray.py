"""Ray, set up as for tournaments, for training code of your own. It needs the `ray` extra.

Inside `with connected("local", cores=2):` a Ray runs that listens on 127.0.0.1 only and contacts no
other host. Any other address joins that cluster. Enter it before a library starts its own Ray.
"""

from gridwar_env.parallel.ray_connection import connected

__all__ = ["connected"]
