"""The browser viewer. The engine plays, and the page in `page/` only draws."""
