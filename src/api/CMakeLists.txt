lambent_layer(api USES render formats)
