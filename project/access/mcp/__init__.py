"""The five tools, served to any client of the Model Context Protocol."""
