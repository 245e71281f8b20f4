"""Fit the models in `models_onnx/`. Each `build_*` module has a `build(folder)` that writes models and cards."""
