"""Finding papers by compound, reactant group and reaction."""
