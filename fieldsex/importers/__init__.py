"""Reading users' files into burials: tables, the catalogue and meshes."""
