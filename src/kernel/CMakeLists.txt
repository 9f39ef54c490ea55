lambent_layer(kernel USES math)
