
/* The end of the driver: the size of its variables, and the Z80's code, which ct_init loads. */

        field RAM_BYTES, 0
z80_image:
        z80_image_bytes
        .balign 2
ct_driver_end:
