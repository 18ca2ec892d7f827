"""Plug-ins that serve the games of other libraries. Each needs the extra of its name."""
