halocline_add_python_test(mesh.block block/test_block_mesh.py)
