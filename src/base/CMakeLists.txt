lambent_layer(base PUBLIC fmt::fmt)
