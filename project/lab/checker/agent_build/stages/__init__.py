"""The scenes of the build, one file a stage."""
