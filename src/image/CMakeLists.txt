lambent_layer(image USES base math)
