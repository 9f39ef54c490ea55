lambent_layer(transport USES base kernel)
