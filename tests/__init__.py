"""The tests mirror the package. The modules beside this one are shared by them."""
