lambent_layer(render USES compile cpu)
