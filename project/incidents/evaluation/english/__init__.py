"""The reading of English, beneath the layers. Nothing here gives a verdict."""
