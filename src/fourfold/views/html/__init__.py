"""The report as one HTML file. Python works out and formats every number; the script only shows them."""
