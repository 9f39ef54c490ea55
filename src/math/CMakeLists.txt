lambent_layer(math)
