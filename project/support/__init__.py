"""The little plumbing that lesson code needs. No lesson depends on reading it."""
