lambent_layer(cpu USES transport rays)
