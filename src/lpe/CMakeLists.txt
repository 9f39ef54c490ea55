lambent_layer(lpe USES base)
