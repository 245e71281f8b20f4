"""The fieldsex models of age at death: one for non-adults, and one for adults."""
