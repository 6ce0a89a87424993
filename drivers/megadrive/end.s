
        field RAM_BYTES, 0
z80_image:
        z80_image_bytes
        .balign 2
ct_driver_end:
