lambent_layer(cli USES render formats)
